from signaldesk.cli import main

main()
