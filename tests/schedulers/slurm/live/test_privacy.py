from jobexplain.model.capture import Capture
from jobexplain.schedulers.slurm.live.privacy import anonymise


def cleaned(name, text):
    result = anonymise(Capture(name=name, text=text, live=True), "kim").text
    assert result.count("\n") == text.count("\n")
    return result


def test_other_users_lose_their_names_in_jobs_and_in_steps():
    text = "JobID|User|Account|State|WorkDir|JobName\n1|lee|lee|CANCELLED by 77|/home/lee|se|cret\n"
    text += "1.0||lee|FAILED||hidden\n2|kim|lab|FAILED|/home/kim|mine\n2.0||lab|FAILED||step\n"
    assert cleaned("sacct -P", text).split("\n")[1:] == [
        "1|(other)|(other)|CANCELLED by (other)||",
        "1.0||(other)|FAILED||",
        "2|kim|lab|FAILED|/home/kim|mine",
        "2.0||lab|FAILED||step",
        "",
    ]


def test_an_account_that_the_owner_shares_keeps_its_name():
    assert "1|(other)|lee\n" in cleaned("squeue", "JOBID|USER|ACCOUNT\n1|lee|lee\n2|kim|lee\n")


def test_what_cannot_be_understood_is_emptied():
    assert cleaned("squeue", "JOBID|USER|NAME\nstray lee\n1||secret\n") == "JOBID|USER|NAME\n\n\n"
    assert cleaned("squeue", "a banner\n1|lee|secret") == "\n"
    assert cleaned("scontrol -d show job 1", "JobId=1 JobName=secret\n   UserId=lee(77) GroupId=lee(77)") == "\n"


def test_a_reservation_loses_its_users_and_a_name_made_from_one():
    text = (
        "ReservationName=lee_1 StartTime=x\n   Users=lee,root Groups=lee\n\nReservationName=class\n   Users=kim,-lee\n"
    )
    assert cleaned("scontrol show reservation", text) == (
        "ReservationName=(other)1 StartTime=x\n   Users=(other),root Groups=(other)\n\n"
        "ReservationName=class\n   Users=kim,(other)\n"
    )


def test_a_node_loses_who_holds_it_and_who_drained_it_but_not_why():
    text = (
        "   State=MIXED Owner=lee(77) MCS_label=N/A\n   Reason=bad DIMM [lee@2025-03-01T10:00:00]\n   Comment=for lee"
    )
    assert cleaned("scontrol --all -d show node", text) == (
        "   State=MIXED Owner=(other) MCS_label=N/A\n   Reason=bad DIMM [(other)@2025-03-01T10:00:00]\n"
        "   Comment=(other)"
    )


def test_limits_lose_other_users_in_the_spellings_of_old_and_new_versions():
    text = "ClusterName=c Account=lab UserName=lee(77) ID=6\n    ParentAccount= Lineage=/lab/0-lee/\n"
    text += "ClusterName=c Account=lab UserName=kim(512) ID=7\n    ParentAccount= Lineage=/lab/0-kim/\n"
    text += "QOS=normal(1)\n    User Limits\n      77\n      lee(77)\n      512\n      kim(512)\n"
    result = cleaned("scontrol show assoc_mgr flags=assoc,qos", text)
    assert result == text.replace("lee(77)", "(other)").replace("lee", "(other)").replace("77", "(other)")
