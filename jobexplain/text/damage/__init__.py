"""Undoes what terminals, mail, chat, Markdown and HTML do to pasted output. Each line keeps its number."""
