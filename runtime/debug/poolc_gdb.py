"""Shows poolc's pools and handles in gdb, for C and C++. Load it with `source poolc_gdb.py`.

It only reads memory, and calls nothing in the game. The poolc library must have been built with
debug information.
"""
from typing import Iterator, Optional

import gdb

BLOCK_SLOTS = 64
UNLIMITED = 0xFFFFFFFF
STAMPED = 0x20000000  # POOLC_IMPL_STAMPED
NO_DEBUG_INFORMATION = "<build poolc with -g to see this>"


def pointer_to(name: str, address: gdb.Value) -> gdb.Value:
    return address.cast(gdb.lookup_type(name).pointer())


def kind_of(value: gdb.Value) -> Optional[str]:
    """Which of poolc's types a value has, if any."""
    named = value.type.unqualified()
    while named.code == gdb.TYPE_CODE_TYPEDEF and named.name != "poolc_handle":
        named = named.target().unqualified()
    if named.code == gdb.TYPE_CODE_PTR:
        name = named.target().strip_typedefs().tag
        return name if name in ("poolc_pool", "poolc_manager") else None
    kind = (named.name or "").split("<")[0]
    is_member_type = "<" in (named.name or "") and not named.name.endswith(">")
    known = ("poolc_handle", "poolc::Handle", "poolc::Pool", "poolc::Manager")
    return kind if kind in known and not is_member_type else None


# ---- Objects ----

def object_at(pool: gdb.Value, instance: gdb.Value, handle: int) -> gdb.Value | str:
    """The object as its own type, or else the instance's address."""
    prefab, cpp_type = pool["prefab"], pool["core"]["type"]
    name, stamp = prefab["type"], None
    if cpp_type and cpp_type["base"]:  # A poolc::Any starts with two pointers and its stamp.
        header = instance.cast(gdb.lookup_type("void").pointer().pointer())
        stamp = header + 2
        instance += cpp_type["object_at"]
    elif prefab["flags"] & STAMPED:
        stamp = instance + prefab["size"]
    if stamp and int(pointer_to("poolc_handle", stamp)[0]) != handle:
        return "<not constructed>"
    if cpp_type and cpp_type["base"]:
        name = header[1].cast(cpp_type.type)["name"]
    spelled = name.string().replace("{anonymous}", "(anonymous namespace)") if name else "void"
    try:
        return pointer_to(spelled, instance).dereference()
    except gdb.error:
        return pointer_to("void", instance)


def lives_of(pool: gdb.Value) -> Iterator[tuple[int, gdb.Value]]:
    """Each live handle with its instance, oldest first."""
    lives = []
    block = pool["storage"]["core"]["first"]
    while block:
        live = int(block["live"])
        lives += [(int(block["ages"][place]), int(block["handles"][place]),
                   block["instances"] + place * int(block["stride"]))
                  for place in range(BLOCK_SLOTS) if live >> place & 1]
        block = block["next"]
    for _, handle, instance in sorted(lives, key=lambda life: life[0]):
        yield handle, instance


# ---- Finding the manager of a handle ----

def managers_in(value: gdb.Value, depth: int) -> Iterator[gdb.Value]:
    """The managers that a variable leads to, through at most `depth` fields and pointers."""
    kind, plain = kind_of(value), value.type.strip_typedefs()
    try:
        if kind in ("poolc::Manager", "poolc::Pool"):
            yield from managers_in(value["manager_"], depth)
        elif kind == "poolc_pool":
            yield from managers_in(pointer_to("struct poolc_pool", value)["manager"], depth)
        elif kind == "poolc_manager":
            manager = pointer_to("struct poolc_manager", value)
            if int(manager["handles"]["table"]) == int(manager):  # It may not be set yet.
                yield manager
        elif depth > 0 and plain.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF):
            yield from managers_in(value.referenced_value(), depth - 1)
        elif depth > 0 and plain.code == gdb.TYPE_CODE_STRUCT:
            for field in plain.fields():
                yield from managers_in(value[field], depth - 1)
    except gdb.error:
        return


def managers_in_sight() -> Iterator[gdb.Value]:
    """Those that the variables of the calling functions and of their files lead to."""
    frame: Optional[gdb.Frame] = gdb.selected_frame()
    while frame:
        block = frame.block() if frame.function() else None
        while block:
            for symbol in block:  # type: ignore[attr-defined]
                if (symbol.is_variable or symbol.is_argument) and \
                        symbol.addr_class != gdb.SYMBOL_LOC_UNRESOLVED:
                    yield from managers_in(symbol.value(frame), 4)
            block = block.superblock
        frame = frame.older()


# ---- Printers ----

class Shown:
    """Counts the printers whose objects gdb is printing."""
    depth = 0

    def __enter__(self) -> None:
        Shown.depth += 1

    def __exit__(self, *_: object) -> None:
        Shown.depth -= 1


class PoolPrinter:
    def __init__(self, pointer: gdb.Value, shows_objects: bool) -> None:
        self.pool, self.shows_objects = pointer_to("struct poolc_pool", pointer), shows_objects

    def to_string(self) -> str:
        pool = self.pool
        if not pool:
            return "no pool"
        if not pool.type.target().fields():
            return NO_DEBUG_INFORMATION
        live = int(pool["core"]["order"]["added"] - pool["core"]["order"]["removed"])
        idle = int(pool["storage"]["occupied"] - pool["held"]) - live
        most = int(pool["definition"]["max_count"])
        limit = {0: "disabled", UNLIMITED: "unlimited"}.get(most, most)
        name = pool["definition"]["name"].string("utf-8")
        return f"pool '{name}': {live} live, {idle} idle, maxCount {limit}"

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        if self.shows_objects and self.pool and self.pool.type.target().fields():
            with Shown():
                for handle, instance in lives_of(self.pool):
                    yield f"[{handle:#x}]", object_at(self.pool, instance, handle)


class HandlePrinter:
    def __init__(self, handle: int, shows_object: bool) -> None:
        self.handle, self.shows_object = handle, shows_object
        self.state = "is null" if handle == 0 else "has no manager in sight"
        self.found: Optional[tuple[gdb.Value, gdb.Value]] = None
        slot_id = handle & UNLIMITED
        for manager in managers_in_sight() if handle else ():
            table = manager["core"]
            self.state = "is stale"
            if slot_id < int(table["id_count"]) and int(table["handles"][slot_id]) == handle:
                owner = table["ranges"][slot_id // BLOCK_SLOTS]
                pool = pointer_to("struct poolc_pool", owner["pool"])
                offset = slot_id % BLOCK_SLOTS * int(owner["stride"])
                self.found = pool, owner["instances"] + offset
                self.state = f"is live in '{pool['definition']['name'].string('utf-8')}'"
                break

    def to_string(self) -> str:
        return f"{self.handle:#x} {self.state}"

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        if self.found and self.shows_object:
            with Shown():
                yield "object", object_at(*self.found, self.handle)


def printer_for(value: gdb.Value) -> PoolPrinter | HandlePrinter | None:
    """Objects may refer to each other, so a pool or a handle inside one does not show any more."""
    kind, shows_objects = kind_of(value), not Shown.depth
    if kind in ("poolc_pool", "poolc::Pool"):
        return PoolPrinter(value if kind == "poolc_pool" else value["pool_"], shows_objects)
    if kind in ("poolc_handle", "poolc::Handle"):
        return HandlePrinter(int(value if kind == "poolc_handle" else value["handle_"]),
                             shows_objects)
    return None


gdb.pretty_printers.append(printer_for)
