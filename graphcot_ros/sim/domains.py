"""Keeps two simulations on one machine out of the same ROS domain."""

import random
import socket

from graphcot_ros.core.errors import BadInputError

PRIVATE_DOMAINS = range(60, 87)


def claim_domain(domain_id: int, purpose: str = "simulator") -> socket.socket:
    """The claim lasts while the socket is open, so it cannot outlive its process."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0graphcot_ros/{purpose}/{domain_id}")
    except OSError:
        claim.close()
        raise BadInputError(
            f"A simulation already runs on ROS domain {domain_id}: end it, or change domain_id."
        ) from None
    return claim


def reserve_private_domain() -> tuple[int, socket.socket]:
    """A domain that no other simulation uses, and the claim that keeps it so."""
    for domain_id in random.sample(PRIVATE_DOMAINS, len(PRIVATE_DOMAINS)):
        try:
            claim_domain(domain_id).close()
            return domain_id, claim_domain(domain_id, "reservation")
        except BadInputError:
            continue
    raise BadInputError(f"{len(PRIVATE_DOMAINS)} simulations are running already: end one.")
