"""The systems that come with Lexboard, each written like a plug-in."""

#: In the order in which their systems are listed.
MODULES = ("polyu", "teampn", "lsbert", "tuner", "ppdb", "fusion", "fewshot.fused", "llm")
