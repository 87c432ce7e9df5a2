from boxbart.cli import main

main()
