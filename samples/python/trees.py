"""A binary search tree. `remove_root` forgets one shape of tree."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Tree:
    key: int
    left: Tree | None = None
    right: Tree | None = None


def insert(tree: Tree | None, key: int) -> Tree:
    if tree is None:
        return Tree(key)
    if key < tree.key:
        tree.left = insert(tree.left, key)
    elif key > tree.key:
        tree.right = insert(tree.right, key)
    return tree


def rotate_right(tree: Tree) -> Tree:
    pivot = tree.left
    if pivot is None:
        return tree
    tree.left, pivot.right = pivot.right, tree
    return pivot


def remove_root(tree: Tree) -> Tree | None:
    if tree.left is None or tree.right is None:
        return tree.left or tree.right
    parent, successor = None, tree.right
    while successor.left is not None:
        parent, successor = successor, successor.left
    tree.key = successor.key
    parent.left = successor.right
    return tree
