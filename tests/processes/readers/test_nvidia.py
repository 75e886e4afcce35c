import pytest

from jobexplain.model.processes import Gpu
from tests.support import report_of, snapshot_of

MIB = 2**20
NEW = """\
+-----------------------------------------------------------------------------------------+
| NVIDIA-SMI 550.54.15              Driver Version: 550.54.15      CUDA Version: 12.4     |
|-----------------------------------------+------------------------+----------------------+
| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |
| Fan  Temp   Perf          Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute M. |
|                                         |                        |               MIG M. |
|=========================================+========================+======================|
|   0  NVIDIA H100 80GB HBM3          On  |   00000000:19:00.0 Off |                    0 |
| N/A   61C    P0            512W /  700W |   70100MiB /  81559MiB |     96%      Default |
|                                         |                        |             Disabled |
+-----------------------------------------+------------------------+----------------------+
|   1  NVIDIA H100 80GB HBM3          On  |   00000000:3B:00.0 Off |                   On |
| N/A   30C    P0             70W /  700W |                  N/A   |     N/A      Default |
|                                         |                        |              Enabled |
+-----------------------------------------+------------------------+----------------------+

+-----------------------------------------------------------------------------------------+
| Processes:                                                                              |
|  GPU   GI   CI        PID   Type   Process name                              GPU Memory |
|        ID   ID                                                               Usage      |
|=========================================================================================|
|    0   N/A  N/A      1500      G   /usr/lib/xorg/Xorg                              4MiB |
|    0   N/A  N/A     81234      C   python                                      70090MiB |
|    1    2    0      81240      C   ./md                                          900MiB |
+-----------------------------------------------------------------------------------------+
"""
OLD = """\
+------------------------------------------------------+
| NVIDIA-SMI 352.39     Driver Version: 352.39         |
|-------------------------------+----------------------+----------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|===============================+======================+======================|
|   0  Tesla K80           Off  | 0000:05:00.0     Off |                    0 |
| N/A   52C    P0   120W / 149W |   2100MiB / 11519MiB |     88%    E. Process |
+-------------------------------+----------------------+----------------------+

+-----------------------------------------------------------------------------+
| Processes:                                                       GPU Memory |
|  GPU       PID  Type  Process name                               Usage      |
|=============================================================================|
|    0      4321    C   pmemd.cuda                                    2040MiB |
+-----------------------------------------------------------------------------+
"""


def gpus(text):
    return [(gpu.index, gpu.name, gpu.busy_percent, gpu.memory_used, gpu.pids) for gpu in snapshot_of(text).all(Gpu)]


@pytest.mark.parametrize(
    "damage",
    [str, lambda line: f"> {line}", lambda line: " ".join(line.split()), lambda line: f"{line}\n"],
    ids=["clean", "quoted", "spaces collapsed", "double-spaced"],
)
def test_reads_the_table_of_a_new_driver_with_its_compute_processes(damage):
    assert gpus("\n".join(map(damage, NEW.splitlines()))) == [
        (0, "NVIDIA H100 80GB HBM3", 96, 70100 * MIB, (81234,)),
        (1, "NVIDIA H100 80GB HBM3", None, None, (81240,)),
    ]


def test_reads_the_table_of_an_old_driver_and_skips_no_line():
    assert gpus(OLD) == [(0, "Tesla K80", 88, 2100 * MIB, (4321,))]
    assert report_of(OLD).captures[0].lines_skipped == 0


def test_a_table_without_its_process_list_does_not_say_that_there_are_none():
    assert gpus(OLD.partition("\n\n")[0])[0][-1] is None


def test_each_repeated_table_is_a_reading():
    assert [gpu[2] for gpu in gpus(OLD + OLD.replace("88%", " 0%"))] == [88, 0]


def test_reads_csv_by_its_header():
    text = "name, utilization.gpu [%], memory.used [MiB]\nTesla T4, 45 %, 900 MiB\nTesla T4, [N/A], 0 MiB\n"
    assert gpus(text) == [(0, "Tesla T4", 45, 900 * MIB, None), (1, "Tesla T4", None, 0, None)]


def test_reads_csv_with_no_header_by_its_command():
    text = "$ nvidia-smi --query-gpu=index,utilization.gpu --format=csv,noheader,nounits\n2, 45\n3, 0\n"
    assert gpus(text) == [(2, None, 45, None, None), (3, None, 0, None, None)]


@pytest.mark.parametrize(
    "text",
    [
        "timestamp, utilization.gpu [%]\n2025/03/01 10:00:00.100, 0 %\n2025/03/01 10:00:01.100, 70 %\n",
        "$ nvidia-smi --query-gpu=utilization.gpu --format=csv -l 1\nutilization.gpu [%]\n0 %\n70 %\n",
    ],
)
def test_readings_over_time_are_not_taken_for_more_gpus(text):
    assert [(gpu[0], gpu[2]) for gpu in gpus(text)] == [(0, 0), (0, 70)]


def test_a_table_that_mail_wrapped_after_the_use_is_read():
    text = "| 0 V100 Off | 00000000:1A:00.0 Off |\n0 |\n| N/A 32C P0 | 311MiB / 16152MiB | 7%\nDefault |"
    assert [gpu.busy_percent for gpu in snapshot_of(text).all(Gpu)] == [7]
