from jobexplain.text.phrases import say_command


def test_a_command_is_said_without_its_variables_and_field_lists():
    command = "SLURM_TIME_FORMAT=standard LC_ALL=C sacct -j 3,4 -o JobID,JobIDRaw,User,Account,Partition"
    assert say_command(command) == "sacct -j 3,4 -o ..."
    assert say_command("tail -n 200 /home/alice/projects/wing/slurm-4.out").endswith("/wing/slurm-4.out")
