"""The table of patents: each once, with its key and its family."""
