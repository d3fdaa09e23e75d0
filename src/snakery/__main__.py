from snakery.cli import main

main()
