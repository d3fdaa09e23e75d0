"""`perfect`: always fills the board, in as few moves as it can. docs/perfect.md tells how.

Why it wins:   `lanes` cannot kill, and `tour` reaches any apple on them in time.
Why so soon:   `survey`, `guide`, `beam` and `polish` find paths; `outlook` picks among them.
Off the lanes: `opening` cuts corners while `retreat` can prove a way back.
`strategy` puts these together, and `agent` is the Python object.
"""
