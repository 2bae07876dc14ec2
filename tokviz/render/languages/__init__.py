"""The Languages page and its report: findings, charts and tables."""
