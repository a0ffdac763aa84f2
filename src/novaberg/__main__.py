from novaberg.cli.main import main

main()
