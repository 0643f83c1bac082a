"""Feishu and Lark. The official SDK is left to the tests: it takes seconds and 160 MB to import, and cannot stop."""
