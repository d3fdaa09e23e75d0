"""`tactician`: one alpha-beta search, with a model of each shared board. See docs/tactician.md."""
