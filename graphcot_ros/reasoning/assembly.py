"""Builds a conversation and its skills from the planner's parameters."""

from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.language.grammar import Grammar
from graphcot_ros.reasoning.language.model import ModelInterpreter, Pictures
from graphcot_ros.reasoning.skills.registry import Skills, for_policy, load_skills, verbs_of
from graphcot_ros.scene.meaning import Meaning


def assemble(
    parameters: PlannerParameters,
    meaning: Meaning,
    memory: Memory,
    pictures: Pictures | None = None,
) -> tuple[Conversation, Skills]:
    skills = for_policy(
        load_skills(parameters.skill_files), parameters.policy_leads, parameters.policy_skills
    )
    grammar = Grammar(verbs_of(skills))
    uses_model = parameters.language_model or parameters.language_url
    interpreter = ModelInterpreter.of(parameters, grammar, pictures) if uses_model else None
    return Conversation(meaning, memory, grammar, interpreter), skills
