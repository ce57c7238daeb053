// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

contract Dangling {
    struct P { uint8 x; uint8 y; }
    P[] ps;
    P[] none;
    uint8[][] grid;
    P[][] rows;
    mapping(uint8 => P[]) lists;

    modifier fromEmpty() {
        require(ps.length == 0 && none.length == 0 && grid.length == 0 && rows.length == 0);
        _;
    }

    function popped(uint8 v) public fromEmpty returns (uint8, uint8) {
        ps.push(P(5, 6));
        P storage p = ps[0];
        ps.pop();
        p.x = v;
        ps.push();
        return (ps[0].x, ps[0].y);
    }

    function deleted(uint8 v) public fromEmpty returns (uint8) { P storage p = ps.push(); delete ps; p.x = v; return ps.push().x; }
    function replaced(uint8 v) public fromEmpty returns (uint8) { P storage p = ps.push(); p.y = 9; ps = none; p.x = v; return p.y + ps.push().x; }
    function overwritten(uint8 v) public fromEmpty returns (uint8) { P storage p = ps.push(); ps.pop(); p.x = v; ps.push(P(1, 2)); return p.x; }
    function poppedAgain(uint8 v) public fromEmpty returns (uint8) { P storage p = ps.push(); ps.pop(); p.x = v; ps.push(); ps.pop(); return ps.push().x; }
    function row(uint8 v) public fromEmpty returns (uint8) { uint8[] storage r = grid.push(); grid.pop(); r.push(v); grid.push(); return grid[0][0]; }
    function deep(uint8 v) public fromEmpty returns (uint8) { P storage p = rows.push().push(); rows.pop(); p.x = v; return rows.push().push().x; }
    function midway(uint8 v) public fromEmpty returns (uint256) { grid.push(); grid[0].push(dropRow(v)); return grid.push().length; }
    function dropRow(uint8 v) internal returns (uint8) { grid.pop(); return v; }

    function maybe(uint8 a, uint8 b) public returns (uint8) {
        require(lists[a].length == 1 && lists[b].length == 1);
        P storage p = lists[a][0];
        lists[b].pop();
        p.x = 7;
        return lists[b].push().x;
    }
}
