name: sage-verify
version: "1"
description: Lets the agent commit only code that passed its tests
provides_hooks:
  - pre_llm_call
  - pre_tool_call
  - transform_tool_result
  - pre_verify
  - subagent_start
