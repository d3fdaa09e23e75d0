"""Any player behind the HTTP API of Battlesnake, for the official site or tool."""
