"""Plain data into words. The terminal, Markdown and the pages all take their sentences from here."""
