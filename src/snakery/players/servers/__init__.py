"""Bots that are web servers, which Snakery builds, starts and confines.

`building` installs a bot's libraries and builds it. `server` keeps running copies of it, which
`transport` asks for moves. Each of their commands is a `command`, confined by `bubblewrap`.
"""
