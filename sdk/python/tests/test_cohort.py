import numpy as np

from cogdiag.plugin import Cohort, _wire
from cogdiag.plugin import plugin_pb2 as pb

STUDENT, EXERCISE = np.int32([0, 0, 0, 0, 2]), np.int32([0, 0, 1, 2, 0])


def test_a_history_comes_in_sittings_earliest_first():
    pairs = pb.Pairs(student=STUDENT.tobytes(), exercise=EXERCISE.tobytes())
    message = pb.Cohort(students=3, pairs=pairs, score=bytes(20), order=np.int32([4, 9, 0, 4, 1]).tobytes())
    cohort = _wire.cohort(message)
    sittings = [[sitting.tolist() for sitting in cohort.sittings(student)] for student in range(3)]
    assert sittings == [[[2], [0, 3], [1]], [], [[4]]]


def test_with_no_order_a_history_is_one_sitting():
    cohort = Cohort(3, [], STUDENT, EXERCISE, np.zeros(5, np.float32), np.zeros(5, np.int64))
    assert [sitting.tolist() for sitting in cohort.sittings(0)] == [[0, 1, 2, 3]]


def test_a_pair_with_no_time_has_that_of_the_query():
    pairs = pb.Pairs(student=bytes(8), exercise=bytes(8))
    dated = pb.Query(pairs=pairs, as_of=7, pair_times=np.int64([0, 9]).tobytes())
    assert _wire.query(dated).pair_times.tolist() == [7, 9]
    assert _wire.query(pb.Query(pairs=pairs)).pair_times.tolist() == [0, 0]
