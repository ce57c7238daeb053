interface SymdbVm {
    function prank(address sender) external;
    function prank(address sender, address origin) external;
    function deal(address account, uint256 balance) external;
    function etch(address account, bytes calldata code) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function setNonce(address account, uint64 nonce) external;
    function getDeployedCode(string calldata artifact) external returns (bytes memory);
    function mockCall(address callee, bytes calldata data, bytes calldata answer) external;
    function warp(uint256 timestamp) external;
    function roll(uint256 number) external;
    function fee(uint256 basefee) external;
    function chainId(uint256 id) external;
    function coinbase(address account) external;
    function prevrandao(uint256 value) external;
    function txGasPrice(uint256 price) external;
}

address constant FORGE_SENDER = 0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38;
SymdbVm constant vm = SymdbVm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
