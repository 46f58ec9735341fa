"""The SQLite file: its tables, and the migrations that bring older files up to date."""
