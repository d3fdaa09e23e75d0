"""The strategy ladder: one pilot, whose parts a `Strategy` chooses.

`appetite` decides what is wanted, `routes` finds the way, `legs` plays that out and prices it, and
`pilot` picks the best.
"""
