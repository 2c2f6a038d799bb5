from hypothesis import given, settings
from hypothesis import strategies as st

from dinotty.workspace import layout
from dinotty.workspace.layout import Area, Split

splits = st.lists(
    st.tuples(
        st.integers(0, 100), st.sampled_from(["horizontal", "vertical"]), st.floats(0.01, 0.99)
    ),
    max_size=12,
)
WHOLE = Area(0, 0, 120, 32)


def areas(root, area=WHOLE):
    return {node: area for node, area in layout.walk(root, area) if isinstance(node, str)}


def grow(steps):
    root = "0"
    for number, (choice, direction, ratio) in enumerate(steps, 1):
        leaves = list(areas(root).items())
        leaf, area = leaves[choice % len(leaves)]
        if (area.cols if direction == "horizontal" else area.rows) > 1:
            root = layout.replace(root, leaf, Split(direction, ratio, leaf, str(number)))
    return root


def cells(root):
    return sorted(
        (col, row)
        for area in areas(root).values()
        for col in range(area.col, area.col + area.cols)
        for row in range(area.row, area.row + area.rows)
    )


@settings(derandomize=True, max_examples=60, deadline=None)
@given(splits)
def test_panes_cover_each_cell_of_the_tab_once(steps):
    assert cells(grow(steps)) == cells("whole")


@settings(derandomize=True, deadline=None)
@given(splits, st.integers(0, 100), st.integers(1, 1000), st.integers(1, 1000))
def test_a_pane_gets_exactly_the_size_that_it_is_fitted_to(steps, choice, cols, rows):
    root = grow(steps)
    leaves = list(areas(root))
    leaf = leaves[choice % len(leaves)]
    size = layout.fit(root, WHOLE, leaf, cols, rows)
    assert areas(root, Area(0, 0, *size))[leaf][2:] == (cols, rows)


def test_a_closed_pane_leaves_its_room_to_its_sibling():
    root = Split("horizontal", 0.25, "a", Split("vertical", 0.5, "b", "c"))
    assert areas(layout.replace(root, "b", None)) == {"a": (0, 0, 30, 32), "c": (30, 0, 90, 32)}
