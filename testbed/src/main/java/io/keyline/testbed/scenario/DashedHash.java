package io.keyline.testbed.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.key.KeyFunction;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key function as a user might write one: SHA-256 of the values joined by dashes. */
public final class DashedHash implements KeyFunction {
  @Override
  public String name() {
    return "dashed-hash";
  }

  @Override
  public Object apply(List<@Nullable String> values) {
    try {
      byte[] text = String.join("-", values).getBytes(UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
