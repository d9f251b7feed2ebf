package io.keyline.engine;

/** Asks for the engine to be built again from its last offset, which reads the catalog anew. */
final class Rebuild extends RuntimeException {
  Rebuild(String why) {
    super(why, null, false, false);
  }
}
