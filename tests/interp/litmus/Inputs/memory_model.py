"""The OpenCL memory model, by brute force, for one execution of a scripted program.

It follows the API specification's "Memory Ordering Rules", OpenCL C's text on barriers, vstoren and
compare-exchange, and cl_intel_split_work_group_barrier. It shares nothing with the race detector.
"""
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

Action = IntEnum("Action", "NOTHING READ WRITE ASSIGN_COMPONENT STORE_VECTOR LOAD STORE EXCHANGE "
                 "COMPARE_EXCHANGE FENCE BARRIER SUB_GROUP_BARRIER ARRIVE WAIT", start=0)
RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST = 0, 2, 3, 4, 5  # OpenCL C's numbers, as are the next
SUB_GROUP, WORK_GROUP, DEVICE = 4, 1, 2
LOCAL, GLOBAL = 1, 2
BOTH = LOCAL | GLOBAL

ITEMS = 8
SPAN = {SUB_GROUP: 2, WORK_GROUP: 4, DEVICE: ITEMS}
VARIABLES = [f"{memory}{number}" for memory in ("global", "local") for number in range(8)]
FLAGS = ["global_flag0", "global_flag1", "local_flag0", "local_flag1"]


@dataclass(eq=False)
class Step:
    item: int
    index: int
    action: Action = Action.NOTHING
    variable: str = VARIABLES[0]  # an int2. To a compare-exchange, its component is `expected`
    component: int = 0
    flag: str = FLAGS[0]
    order: int = RELAXED
    failure_order: int = RELAXED
    scope: int = DEVICE
    fence_flags: int = 0

    # What the execution did at an atomic.
    time: int = 0
    modifies: bool = False
    source: "Step | None" = None  # the write that it read

    @property
    def is_atomic(self) -> bool:
        return Action.LOAD <= self.action <= Action.COMPARE_EXCHANGE

    @property
    def is_fence(self) -> bool:
        return self.action >= Action.FENCE

    @property
    def failed(self) -> bool:
        return self.action == Action.COMPARE_EXCHANGE and not self.modifies

    @property
    def effective_order(self) -> int:
        return self.failure_order if self.failed else self.order


# A step is these events, in this order. An atomic's access comes before its own acquire, since in
# another execution it reads an older value and acquires nothing. A barrier releases first.
Phase = IntEnum("Phase", "ACCESS ENTRY ACQUIRE RELEASE AFTER")
Event = tuple[Step, Phase]
Location = tuple[str, int]  # a name, and for local memory a work-group


@dataclass
class Access:
    event: Event
    location: Location
    component: int
    writes: bool
    is_atomic: bool = False


def memory_of(name: str) -> int:
    return LOCAL if name.startswith("local") else GLOBAL


def locate(name: str, step: Step) -> Location:
    return name, step.item // SPAN[WORK_GROUP] if memory_of(name) == LOCAL else 0


def share(a: Step, b: Step, scope: int) -> bool:
    return a.item // SPAN[scope] == b.item // SPAN[scope]


def inclusive(a: Step, b: Step) -> bool:
    return share(a, b, a.scope) and share(a, b, b.scope)


def modification_orders(steps: list[Step]) -> dict[Location, list[Step]]:
    orders = defaultdict(list)
    for step in sorted(steps, key=lambda step: step.time):
        if step.modifies:
            orders[locate(step.flag, step)].append(step)
    return orders


def release_sequence(head: Step, order: list[Step]) -> list[Step]:
    """The maximal run from `head` of writes by its work-item and of read-modify-writes."""
    return list(itertools.takewhile(
        lambda write: write.item == head.item or write.action != Action.STORE,
        order[order.index(head):]))


def sides(steps: list[Step], atomic: Step, half: int) -> list[Step]:
    """The atomic itself, and the fences on the right side of it, that release or that acquire."""
    fences = [step for step in steps
              if step.item == atomic.item and step.is_fence
              and step.fence_flags & memory_of(atomic.flag)
              and (step.index < atomic.index) == (half == RELEASE)]
    return [step for step in [atomic, *fences] if step.effective_order in (half, ACQ_REL, SEQ_CST)]


def through_atomics(steps: list[Step]) -> Iterator[tuple[Step, Step, int]]:
    """Triples of a release, an acquire that it synchronises with, and the memory they order."""
    for order in modification_orders(steps).values():
        for head in order:
            sequence = release_sequence(head, order)
            for reader in (step for step in steps if step.source in sequence):
                for a, b in itertools.product(sides(steps, head, RELEASE),
                                              sides(steps, reader, ACQUIRE)):
                    both_flags = all(side.is_fence and side.fence_flags == BOTH for side in (a, b))
                    sequential = a.effective_order == b.effective_order == SEQ_CST
                    if inclusive(a, b):
                        yield a, b, BOTH if both_flags or sequential else memory_of(head.flag)


def through_barriers(steps: list[Step]) -> Iterator[tuple[Step, Step, int]]:
    arrivals = sorted({step.index for step in steps if step.action == Action.ARRIVE})
    waits = sorted({step.index for step in steps if step.action == Action.WAIT})
    barriers = [step for step in steps if step.action > Action.FENCE]
    for a, b in itertools.product(barriers, barriers):
        if not share(a, b, SUB_GROUP if a.action == Action.SUB_GROUP_BARRIER else WORK_GROUP):
            continue
        is_unsplit = a.action < Action.ARRIVE and a.index == b.index
        if (is_unsplit or (a.index, b.index) in zip(arrivals, waits)) and inclusive(a, b):
            yield a, b, a.fence_flags & b.fence_flags
        if is_unsplit and a.action == Action.BARRIER:  # for which "the value of scope is ignored"
            yield a, b, a.fence_flags & LOCAL


def accesses(step: Step) -> Iterator[Access]:
    event, variable = (step, Phase.ACCESS), locate(step.variable, step)
    if step.action in (Action.READ, Action.COMPARE_EXCHANGE):
        yield Access(event, variable, step.component, False)
    if step.action in (Action.WRITE, Action.ASSIGN_COMPONENT):
        yield Access(event, variable, step.component, True)
    if step.action == Action.STORE_VECTOR:
        yield from (Access(event, variable, component, True) for component in range(2))
    if step.failed:
        yield Access((step, Phase.AFTER), variable, step.component, True)
    if step.is_atomic:
        yield Access(event, locate(step.flag, step), 0, step.modifies, is_atomic=True)


class HappensBefore:
    """Of one memory: the transitive closure of sequenced-before and synchronizes-with."""

    def __init__(self, steps: list[Step], pairs: list[tuple[Step, Step]]) -> None:
        self.successors: dict[Event, list[Event]] = defaultdict(list)
        for earlier, later in itertools.pairwise(itertools.product(steps, Phase)):
            if earlier[0].item == later[0].item:
                self.successors[earlier].append(later)
        for a, b in pairs:
            release = Phase.ENTRY if a.action > Action.FENCE else Phase.RELEASE
            self.successors[a, release].append((b, Phase.ACQUIRE))
        self.known: dict[Event, set[Event]] = {}

    def after(self, start: Event) -> set[Event]:
        if start not in self.known:
            reached, pending = set(), [start]
            while pending:
                fresh = set(self.successors[pending.pop()]) - reached
                reached |= fresh
                pending += fresh
            self.known[start] = reached
        return self.known[start]


def racy_objects(steps: list[Step]) -> set[str]:
    """`steps` are by work-item, and then in program order."""
    steps = [step for step in steps if step.action != Action.NOTHING]
    triples = [*through_atomics(steps), *through_barriers(steps)]
    orders = {memory: HappensBefore(steps, [(a, b) for a, b, named in triples if named & memory])
              for memory in (LOCAL, GLOBAL)}
    racy = set()
    for a, b in itertools.combinations([access for step in steps for access in accesses(step)], 2):
        name, first, second = a.location[0], a.event[0], b.event[0]
        if (a.location, a.component) != (b.location, b.component) or not (a.writes or b.writes):
            continue
        if first.item == second.item or (a.is_atomic and b.is_atomic and inclusive(first, second)):
            continue
        order = orders[memory_of(name)]
        if b.event not in order.after(a.event) and a.event not in order.after(b.event):
            racy.add(name)
    return racy
