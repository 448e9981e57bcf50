from sadd.cli import main

main()
