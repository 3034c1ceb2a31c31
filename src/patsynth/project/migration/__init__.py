"""All that reads a project's earlier formats."""
