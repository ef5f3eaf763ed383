"""MXNet's rules, by family. A module adds those of its list `RULES`; docs/rules.md says how to add to one."""
