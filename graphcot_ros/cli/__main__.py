from graphcot_ros.cli.main import main

main()
