"""The Feishu bot: its connection, what it reads and what it sends."""
