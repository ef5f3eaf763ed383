"""The rules, by family. Each module has a list, `RULES`; docs/rules.md says how to add to one."""
