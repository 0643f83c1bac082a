"""One typed plan for each intent: how it is drafted, shown and carried out."""
