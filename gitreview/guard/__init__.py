"""Judge whether an agent's shell command would harm the repository. It imports no other layer."""
