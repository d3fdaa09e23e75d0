"""The league's site. `routes.py` lists every route with who may call it."""
