import os
import shutil

import pytest

from playing import tree
from sadd.workspace import borrowing, git_index, survey
from sadd.workspace.git import Git, split_nul
from sadd.workspace.restore import revert
from sadd.workspace.snapshots import Store
from stage.shop import shell

# Old times, so that git trusts its index and nothing is read only because it is fresh.
SETTLE = "git ls-files -z | xargs -0 touch -hcd 2001-01-01; git update-index -q --refresh || :"
COMMIT = f"git add -A 2>&1; git commit -qm more; {SETTLE}"
CONFLICT = "git checkout -qb o; echo o>d/a; git commit -qam o; git checkout -q main; echo m>d/a; git commit -qam m"
FILTERED = f"echo 'f filter=NAME' > .gitattributes; git config filter.NAME.clean 'tr a-z A-Z'; echo a > f; {COMMIT}"
# What is done to the repository, and whether there is still anything to borrow from it.
STATES = {
    "loose": (":", True),
    "packed": ("git gc -q", True),
    "dirty": ("echo x >> d/a; rm cart.py; echo n > new; echo s >> README.md; git add README.md", True),
    "line ends, under a dropped setting": (
        f"git config core.autocrlf true; printf 'a\\r\\nb\\n' > crlf; {COMMIT}; git config core.autocrlf false",
        True,
    ),
    "a filter that keeps the size": (FILTERED.replace("NAME", "lfs"), True),
    "a filter, under a dropped attribute": (FILTERED.replace("NAME", "up") + "; git rm -q .gitattributes", False),
    "an ident that was committed expanded": (
        f"printf '$Id: %040d $' 0 > i; {COMMIT}; echo 'i ident' > .gitattributes; rm i; git checkout -q i;"
        "sleep 1; git update-index -q --refresh || :",
        True,
    ),
    "an encoding that keeps the size": (
        f"echo 'w working-tree-encoding=UTF-16LE' > .gitattributes; printf 'a\\0B0' > w; {COMMIT}",
        True,
    ),
    "assumed unchanged": ("git update-index --assume-unchanged d/a; echo x >> d/a", True),
    "skip-worktree": ("git update-index --skip-worktree d/a; echo x >> d/a", True),
    "intent to add": ("echo n > new; git add -N new", True),
    "edited in the second that it was added": ("echo a > r; git add r; echo b > r", True),
    "an index with no checksum": ("echo n > new; git -c index.skipHash=true add new; echo x >> d/a", True),
    "a conflict": (f"{CONFLICT}; git merge o || :", True),
    "no file modes": (f"git config core.fileMode false; chmod +x d/a; {SETTLE}", True),
    "a private file": (f"chmod 600 d/a; {SETTLE}", True),
    "a large file": (f"head -c 2000 /dev/zero > big; {COMMIT}", True),
    "a symlink": (f"ln -s d/a link; {COMMIT}", True),
    "a folder that became a symlink": ("mv d e; ln -s e d", True),
    "a submodule": (f"git init -q s; (cd s; echo i > i; git add i; git commit -qm i); {COMMIT}", True),
    "no commit": (f"rm -rf .git; git init -q .; git add -A; {SETTLE}", True),
    "index version 4": ("git update-index --index-version 4", True),
    "a sparse index": ("git sparse-checkout set --cone --sparse-index other", True),
    "a split index": ("git update-index --split-index", False),
    "sha256": (f"rm -rf .git; git init -q --object-format=sha256 .; {COMMIT}", False),
    "shared objects": (
        f"mv .git ../o; git clone -qsn ../o ../c; mv ../c/.git .; git reset -q; {SETTLE}",
        False,
    ),
}


@pytest.fixture
def large(repo, monkeypatch):
    """The sample project, counted as large."""
    monkeypatch.setattr(borrowing, "FEWEST_FILES", 1)
    monkeypatch.setattr(borrowing, "is_backdated", lambda *_: False)
    for module in (borrowing, survey):
        monkeypatch.setattr(module, "LARGEST_STORED", 1000)
    shell(repo, f"mkdir d; echo a > d/a; echo b > d/b; {COMMIT}")
    return repo


def is_copied(store, path):
    blob = store.objects.entries(store.take().tree)[path].split()[1]
    return b"missing" not in store.objects.writer("cat-file", "--batch-check", stdin=blob.encode())


@pytest.mark.parametrize("state", STATES)
def test_a_borrowed_snapshot_equals_a_copied_one(large, monkeypatch, state):
    script, borrows = STATES[state]
    shell(large, script)
    store = Store(large)
    borrowed = store.take("run")
    assert is_copied(store, "checkout.py") != borrows
    entries = store.objects.entries(borrowed.tree)
    contents = store.objects.contents(list(entries.values()))
    assert store.changes_since(borrowed) == []
    original = (large / "checkout.py").read_bytes()
    (large / "checkout.py").write_bytes(b"edited")
    assert [change.path for change in store.changes(borrowed, store.take("run"))] == ["checkout.py"]
    (large / "checkout.py").write_bytes(original)

    shutil.rmtree(store.folder)
    monkeypatch.setattr(borrowing, "FEWEST_FILES", 1000)
    copied = store.take("run")
    assert is_copied(store, "checkout.py")
    assert (entries, contents) == (store.objects.entries(copied.tree), store.objects.contents(list(entries.values())))
    assert (borrowed.modes, borrowed.fingerprinted) == (copied.modes, copied.fingerprinted)


@pytest.mark.parametrize("state", ["loose", "packed"])
@pytest.mark.parametrize("tidied", [False, True])
def test_an_undo_outlives_the_repository(large, state, tidied):
    shell(large, STATES[state][0])
    store = Store(large)
    (store.folder.parent / "run").mkdir(parents=True)
    before, walked = store.take("run"), tree(large)
    shell(large, "rm -rf .git d cart.py")
    if tidied:
        store.tidy()
        assert list(store.objects.borrowed.iterdir()) == []
    assert revert(store, store.changes(before, store.take("run")), before) == []
    assert tree(large) == walked


@pytest.mark.parametrize("state", ["loose", "packed"])
def test_not_even_the_times_of_the_repository_s_files_change(large, state):
    shell(large, f"{STATES[state][0]}; find .git/objects -type f -exec touch -d 2001-01-01 {{}} +")

    def own():
        return {
            path: (path.stat().st_mtime_ns, path.read_bytes()) for path in large.glob(".git/**/*") if path.is_file()
        }

    store, found = Store(large), own()
    first = store.take()
    shell(large, "echo x >> d/a; touch cart.py")
    assert store.objects.patch(store.changes(first, store.take())).endswith(" a\n+x\n")
    shell(large, "echo a > d/a")
    assert store.take().tree == first.tree
    store.tidy()
    assert own() == found


def test_a_linked_worktree_with_a_colon_in_its_path_borrows_too(large):
    shell(large, f"git worktree add -q '../a:b' -b other; cd '../a:b'; {SETTLE}")
    store = Store(large.with_name("a:b"))
    assert not is_copied(store, "d/a")
    assert store.objects.contents([store.objects.entries(store.take().tree)["d/a"]]) == [b"a\n"]


def test_a_repository_on_another_disk_is_copied(large, monkeypatch):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    assert is_copied(Store(large), "d/a")


def test_an_edit_in_the_same_second_that_keeps_size_and_mtime_is_seen(repo, monkeypatch):
    monkeypatch.setattr(borrowing, "FEWEST_FILES", 1)
    shell(repo, f"echo a > a; {COMMIT}")
    store = Store(repo)
    before = store.take()
    shell(repo, "echo b > a; touch -d 2001-01-01 a")
    assert [change.path for change in store.changes_since(before)] == ["a"]


@pytest.mark.parametrize("flags", [":", "git update-index --skip-worktree n nnnnnnnn"])
def test_the_index_is_read_as_git_reads_it(repo, flags):
    shell(repo, f"for n in $(seq 17); do name=n$name; seq $n > $name; done; mkdir d; echo > d/設計; {COMMIT}; {flags}")
    index, git = git_index.Index((repo / ".git/index").read_bytes()), Git(repo)
    read = list(zip(index.names, index.objects.hex(" ", 20).split(), index.sizes, strict=True))
    listed = [record.split() for record in split_nul(git("ls-tree", "-r", "-l", "-z", "HEAD"))]
    assert read == [(name, blob.decode(), int(size)) for _, _, blob, size, name in listed]
    if flags == ":":
        assert [it.hex() for it in index.trees] == git.line("rev-parse", "HEAD:", "HEAD:d").split()
