function failAsTheCallBackDid() {
    bytes memory noted = rawCall(SYMDB_MAILBOX, 0, "");
    if (noted.length > 0) revertWith(abi.decode(noted, (bytes)));
}
