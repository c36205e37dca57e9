"""Alembic's entry point. The program runs it when it creates or opens a campaign, inside its own transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="tracker_version")
context.run_migrations()
