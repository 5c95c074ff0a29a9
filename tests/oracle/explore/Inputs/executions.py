"""Every execution of a small program under the OpenCL memory model, by brute force.

It tries each modification order with each choice of writes for the reads, and keeps those that meet
the axioms. It shares nothing with Lockstep, which builds executions step by step. Happens-before
follows the API specification's "Memory Ordering Rules". The rule for seq_cst is the specification's
as Batty, Donaldson and Wickerson (2016) restate it. Program order and reads may form no cycle.
"""
import itertools
from dataclasses import dataclass
from enum import IntEnum

Action = IntEnum(
    "Action", "NOTHING LOAD STORE EXCHANGE ADD COUNT COMPARE FENCE BARRIER WAIT WRITE READ", start=0
)
RELAXED, ACQUIRE, RELEASE, ACQ_REL, SEQ_CST = 0, 2, 3, 4, 5  # OpenCL C's numbers, as are the next
WORK_GROUP, DEVICE = 1, 2
LOCAL, GLOBAL = 1, 2
GROUP_SIZE = 2
LOCATIONS = 3  # the last is in local memory, so each work-group has its own
UPDATES = (Action.EXCHANGE, Action.ADD, Action.COUNT)


@dataclass(eq=False)
class Step:
    """COUNT is an addition whose result is unused, and WAIT a loop until a load is not 0.

    WRITE and READ are plain accesses to one global variable. They happen only if the work-item's
    last result was not 0, or if it has had none.
    """

    item: int
    index: int
    action: Action = Action.NOTHING
    location: int = 0
    order: int = RELAXED
    scope: int = DEVICE
    flags: int = GLOBAL
    value: int = 0
    expected: int = 0

    @property
    def group(self):
        return self.item // GROUP_SIZE

    @property
    def memory(self):
        if self.action in (Action.FENCE, Action.BARRIER):
            return self.flags
        return LOCAL if self.location == LOCATIONS - 1 else GLOBAL

    @property
    def address(self):
        return self.location + (self.group if self.memory == LOCAL else 0)


def closure(edges):
    after = {}
    for a, b in edges:
        after.setdefault(a, set()).add(b)
    for middle in list(after):
        for reached in after.values():
            if middle in reached:
                reached |= after[middle]
    return {(a, b) for a, reached in after.items() for b in reached}


def is_acyclic(edges):
    return all(a is not b for a, b in closure(edges))


def inclusive(a, b):
    return a.group == b.group or a.scope == b.scope == DEVICE


class Execution:
    def __init__(self, steps, orders, sources):
        self.steps, self.orders, self.sources = steps, orders, sources
        self.rank = {
            write: rank for order in orders.values() for rank, write in enumerate(order, 1)
        }
        self.accesses = [step for step in steps if step in self.rank or step in sources]
        self.fences = [step for step in steps if step.action == Action.FENCE]
        self.written = {None: 0}
        for order in orders.values():
            for before, write in zip([None, *order], order):
                adds = write.action in (Action.ADD, Action.COUNT)
                self.written[write] = write.value + (self.written[before] if adds else 0)

    def read(self, step):
        return self.written[self.sources[step]]

    def order_of(self, step):
        return RELAXED if step.action == Action.COMPARE and step not in self.rank else step.order

    def position(self, access):
        """In modification order. A load lies between its source and the next write."""
        return self.rank.get(access) or self.rank.get(self.sources[access], 0) + 0.5

    def has_right_values(self):
        for step in self.sources:
            if step.action == Action.COMPARE and (self.read(step) == step.expected) != (
                step in self.rank
            ):
                return False
            if step.action == Action.WAIT and self.read(step) == 0:
                return False
        return True

    def program_order(self, memory=None):
        """With the barriers that order this memory, or with all."""
        edges = {
            (a, b)
            for a, b in itertools.permutations(self.steps, 2)
            if a.item == b.item and a.index < b.index
        }
        for barrier in self.steps:
            if barrier.action == Action.BARRIER and (memory is None or barrier.flags & memory):
                edges |= {
                    (a, b)
                    for a, b in itertools.permutations(self.steps, 2)
                    if a.group == b.group == barrier.group and a.index < barrier.index < b.index
                }
        return edges

    def sides(self, atomic, half):
        fences = [
            fence
            for fence in self.fences
            if fence.item == atomic.item
            and fence.flags & atomic.memory
            and (fence.index < atomic.index) == (half == RELEASE)
        ]
        return [
            step for step in [atomic, *fences] if self.order_of(step) in (half, ACQ_REL, SEQ_CST)
        ]

    def synchronizes_with(self, memory):
        for order in self.orders.values():
            for start, head in enumerate(order):
                sequence = list(
                    itertools.takewhile(
                        lambda write: write.item == head.item or write.action != Action.STORE,
                        order[start:],
                    )
                )
                for reader in (step for step, source in self.sources.items() if source in sequence):
                    for a, b in itertools.product(
                        self.sides(head, RELEASE), self.sides(reader, ACQUIRE)
                    ):
                        both_sequential = self.order_of(a) == self.order_of(b) == SEQ_CST
                        if inclusive(a, b) and (both_sequential or a.memory & b.memory & memory):
                            yield a, b

    def comes_before(self, a, b):
        """Modification order, or reads-before."""
        return a.address == b.address and b in self.rank and self.position(a) < self.position(b)

    def has_sequential_order(self):
        sequential = [
            step for step in self.accesses + self.fences if self.order_of(step) == SEQ_CST
        ]

        def stands_for(step, later):
            if step.action != Action.FENCE:
                return [step]
            return [
                access
                for access in self.accesses
                if access.item == step.item
                and (access.index > step.index) == later
                and access.memory & step.flags
            ]

        def must_precede(a, b):
            if a.item == b.item:
                return a.index < b.index
            ordered = any(
                (a, b) in self.before[memory]
                for memory in (LOCAL, GLOBAL)
                if a.memory & b.memory & memory
            )
            return inclusive(a, b) and (
                ordered
                or any(
                    self.comes_before(x, y)
                    for x in stands_for(a, True)
                    for y in stands_for(b, False)
                )
            )

        return is_acyclic(
            {pair for pair in itertools.permutations(sequential, 2) if must_precede(*pair)}
        )

    def is_allowed(self):
        reads_from = {(source, step) for step, source in self.sources.items() if source}
        if not self.has_right_values() or not is_acyclic(self.program_order() | reads_from):
            return False
        self.before = {
            memory: closure(self.program_order(memory) | set(self.synchronizes_with(memory)))
            for memory in (LOCAL, GLOBAL)
        }
        for a, b in itertools.permutations(self.accesses, 2):
            if (
                a.address == b.address
                and (a, b) in self.before[a.memory]
                and self.position(a) > self.position(b)
            ):
                return False
        return self.has_sequential_order()

    def results(self):
        return {step: self.read(step) for step in self.sources if step.action != Action.COUNT}

    def has_race(self):
        results, plain = self.results(), []
        for step in self.steps:
            earlier = [
                other
                for other in self.steps
                if other in results and other.item == step.item and other.index < step.index
            ]
            if step.action in (Action.WRITE, Action.READ) and (not earlier or results[earlier[-1]]):
                plain.append(step)
        before = self.before[GLOBAL]
        return any(
            Action.WRITE in (a.action, b.action) and (a, b) not in before and (b, a) not in before
            for a, b in itertools.combinations(plain, 2)
        )

    def outcome(self):
        """What each step gave, and the last values in global memory."""
        results = self.results()
        last = [
            self.written[(self.orders.get(address) or [None])[-1]]
            for address in range(LOCATIONS - 1)
        ]
        return (*(results.get(step, 0) for step in self.steps), *last)


def keeps_program_order(order):
    return all(a.item != b.item or a.index < b.index for a, b in itertools.combinations(order, 2))


def executions(steps):
    """`steps` are by work-item, and then in program order."""
    compares = [step for step in steps if step.action == Action.COMPARE]
    for succeeds in itertools.product([False, True], repeat=len(compares)):
        writes = [step for step in steps if step.action in (Action.STORE, *UPDATES)]
        writes += itertools.compress(compares, succeeds)
        loads = [
            step
            for step in steps
            if step.action in (Action.LOAD, Action.WAIT, Action.COMPARE) and step not in writes
        ]
        addresses = sorted({write.address for write in writes})
        each = [
            filter(
                keeps_program_order,
                itertools.permutations([write for write in writes if write.address == address]),
            )
            for address in addresses
        ]
        for chosen in itertools.product(*each):
            orders = dict(zip(addresses, chosen))
            updates = {
                write: before
                for order in chosen
                for before, write in zip([None, *order], order)
                if write.action != Action.STORE
            }
            for sources in itertools.product(
                *([None, *orders.get(load.address, [])] for load in loads)
            ):
                execution = Execution(steps, orders, {**updates, **dict(zip(loads, sources))})
                if execution.is_allowed():
                    yield execution
