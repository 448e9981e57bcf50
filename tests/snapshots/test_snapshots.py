import os
import random
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock, Timeout

from playing import git_files, sadd, tree
from sadd import plugin
from sadd.errors import SaddError
from sadd.snapshots import capture
from sadd.snapshots import store as store_module
from sadd.snapshots.restore import revert
from sadd.snapshots.store import Store
from stage.shop import shell

NAMES = ["a", "b.py", "d/a", "d/e/f", "d", "sp ace", "設計.md", "q\"'", "-x", "*", "new\nline"]


def disturb(root, chance):
    path = root / chance.choice(NAMES)
    action = chance.choice(["write", "write", "delete", "chmod", "link"])
    for parent in reversed(path.relative_to(root).parents[:-1]):
        if (root / parent).is_symlink() or (root / parent).is_file():
            (root / parent).unlink()
    if action == "chmod" and path.is_file() and not path.is_symlink():
        path.chmod(path.stat().st_mode ^ 0o111)
        return
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    if action != "delete":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(chance.choice("ad")) if action == "link" else path.write_bytes(
            chance.choice([b"1\r\n", b"2\n\0"])
        )


@pytest.mark.parametrize("seed", [*range(24), 34])
def test_changes_agree_with_a_naive_walk_and_can_be_reverted(tmp_path, seed):
    chance, root = random.Random(seed), (tmp_path / "p").resolve()
    root.mkdir()
    if seed % 3:
        shell(root, "git init -q .; git config core.autocrlf true")
    if seed % 3 and seed >= 12:
        for _ in range(12):
            disturb(root, chance)
        shell(root, "git add -A 2>&1; git commit -qm x --allow-empty")
    store = Store(root)
    for _ in range(5):
        before, walked = store.take(), tree(root)
        for _ in range(chance.randrange(1, 7)):
            disturb(root, chance)
            if seed % 3 and chance.random() < 0.3:
                shell(root, "git add -A 2>&1; git commit -qm x --allow-empty" if seed % 2 else "git add -A 2>&1")
            if chance.random() < 0.2:
                store.take()
        now, changes = tree(root), store.changes_since(before)
        assert changes == store.changes(before, store.take())
        assert {it.path for it in changes} == {name for name in walked | now if walked.get(name) != now.get(name)}
        if chance.random() < 0.5:
            assert revert(store, changes, lambda _: [before]) == []
            assert tree(root) == walked


def test_exact_bytes_are_kept_and_the_repository_is_untouched(repo):
    shell(
        repo,
        """printf '* text=auto ident filter=shout\\n' > .gitattributes; printf 'no newline' >> .gitignore
        git config filter.shout.clean 'touch filtered; tr a-z A-Z'; git config core.autocrlf true
        git config core.fsmonitor 'touch monitored'; printf 'one\\r\\n$Id: x $\\n' > mixed.txt""",
    )
    own, ignore = git_files(repo), (repo / ".gitignore").read_bytes()
    store = Store(repo)
    entries = store.objects.entries(store.take().tree)
    assert store.objects.contents([entries["mixed.txt"]]) == [b"one\r\n$Id: x $\n"]
    assert (git_files(repo), (repo / ".gitignore").read_bytes()) == (own, ignore)
    assert not {"filtered", "monitored"} & set(os.listdir(repo))
    assert "ai-pir" not in shell(repo, "git status --short")


@pytest.mark.parametrize(
    "script",
    [
        "git sparse-checkout set --no-cone /s/; mkdir s",
        "git init -q s; (cd s; git commit -qm i --allow-empty); git add s 2>&1; rm -rf s/.git",
    ],
    ids=["rules left out of a sparse checkout", "a submodule that is not checked out"],
)
def test_a_file_is_known_to_be_ignored(repo, script):
    shell(repo, f"{script}; echo secret > s/a.env; echo x > s/a.py")
    snapshot = Store(repo).take()
    assert snapshot.ignores("s/a.env") and not snapshot.ignores("s/a.py")


def test_a_nested_repository_that_git_refuses_is_read_as_a_folder(repo):
    shell(repo, "git worktree add -q w -b w; git add w 2>&1; rm -rf .git/worktrees")
    store = Store(repo)
    assert "w/cart.py" in store.objects.entries(store.take().tree)


def test_a_name_that_git_refuses_is_no_change(repo):
    store = Store(repo)
    before = store.take()
    shell(repo, "mkdir -p u/.GIT; echo x > u/.GIT/a")
    assert store.changes_since(before) == store.changes(before, store.take()) == []


def test_a_file_that_is_away_while_git_reads_it_comes_back(repo, monkeypatch):
    store, stage = Store(repo), capture.stage
    with monkeypatch.context() as racing:
        racing.setattr(capture, "stage", lambda *given: (stage(*given), (repo / "cart.py").unlink()))
        assert "cart.py" not in store.objects.entries(store.take().tree)
    (repo / "cart.py").write_text("back")
    assert "cart.py" in store.objects.entries(store.take().tree)


def test_private_files_and_folders_come_back_private_under_any_umask(repo):
    shell(repo, "mkdir -m 750 d; umask 077; echo k > key; mkdir d/e; echo t > d/e/t")
    shell(repo, f"umask 077; '{plugin.LAUNCHER}' snapshot")
    store = Store(repo)
    before = store.take("run")
    shell(repo, "rm -r key d")
    assert revert(store, store.changes(before, store.take("run")), lambda _: [before]) == []
    assert [(repo / name).stat().st_mode & 0o777 for name in ("key", "d", "d/e", "d/e/t")] == [
        0o600,
        0o750,
        0o700,
        0o600,
    ]


def test_git_holds_the_lock_after_sadd_has_let_go(repo):
    store, lock = Store(repo), FileLock(repo / ".git/sadd/main/store/lock", timeout=0)
    store.take()
    with store.objects.locked():
        orphan = store.objects.git.line("-c", "alias.linger=!sleep 60 >/dev/null 2>&1 & echo $!", "linger")
    try:
        with pytest.raises(Timeout):
            lock.acquire()
    finally:
        os.kill(int(orphan), signal.SIGKILL)


def test_a_large_file_is_fingerprinted_and_not_stored(repo, monkeypatch):
    monkeypatch.setattr(capture, "LARGEST_STORED", 1000)
    (repo / "big").write_bytes(b"a" * 2000)
    store = Store(repo)
    before = store.take()
    (repo / "big").touch()
    assert store.changes(before, store.take()) == []
    (repo / "big").write_bytes(b"b" * 2000)
    changes = store.changes(before, store.take())
    assert (before.fingerprinted, revert(store, changes, lambda _: [before])) == (["big"], ["big"])
    assert (repo / "big").read_bytes() == b"b" * 2000


def test_the_store_does_not_grow_without_bound(repo, monkeypatch):
    monkeypatch.setattr(store_module, "KEPT_LOOSE", 3)
    monkeypatch.setattr(store_module, "TIDY_EVERY", 5)
    store, taken = Store(repo), []
    (repo / ".git/sadd/main/runs/a-run").mkdir(parents=True)
    pinned = store.take("a-run")
    for _ in range(24):
        (repo / "cart.py").write_bytes(os.urandom(100_000))
        taken.append(store.take())
    assert sum(path.stat().st_size for path in store.folder.glob("objects/*/*")) < 900_000
    assert len(list(store.folder.glob("trees/main/sharedindex.*"))) == 1
    assert len(store.changes(store.load(taken[-3].id), taken[-1])) == 1
    assert b"def total" in store.objects.contents([store.objects.entries(pinned.tree)["cart.py"]])[0]
    with pytest.raises(SaddError, match="is not in"):
        store.load(taken[0].id)


def test_snapshots_at_the_same_time_all_succeed(repo):
    with ThreadPoolExecutor(6) as pool:
        ids = list(pool.map(lambda _: sadd("snapshot").stdout.strip(), range(6)))
    assert len({Store(repo).load(name).tree for name in ids}) == 1


def test_a_merge_is_made_again_once_its_result_has_been_tidied_away(repo):
    store = Store(repo)
    store.take()
    sides = (b"A\nb\nc\n", b"a\nb\nc\n", b"a\nb\nC\n")
    merged = store.objects.merge(*map(store.objects.store, sides))
    Store(repo).tidy()
    assert store.objects.merge(*map(store.objects.store, sides)) == merged
    assert store.objects.contents([merged]) == [b"A\nb\nC\n"]
