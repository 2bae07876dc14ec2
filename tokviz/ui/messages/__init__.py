"""What the browser may ask. assets/js/protocol.d.ts describes the same shapes and the answers."""
