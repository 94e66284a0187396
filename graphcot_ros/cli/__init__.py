"""The `graphcot` command."""
