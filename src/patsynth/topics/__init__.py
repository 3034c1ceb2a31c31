"""Topics found in the patents themselves: a first taxonomy, and gaps in a later one."""
