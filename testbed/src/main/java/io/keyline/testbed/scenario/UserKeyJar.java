package io.keyline.testbed.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keyline.key.KeyFunction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs {@link DashedHash} as a user would: one class and one service file. */
final class UserKeyJar {
  private UserKeyJar() {}

  static Path write(Path folder) {
    String classFile = DashedHash.class.getName().replace('.', '/') + ".class";
    Path jar = folder.resolve("dashed-hash.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream bytes = DashedHash.class.getResourceAsStream("/" + classFile)) {
      out.putNextEntry(new JarEntry(classFile));
      Objects.requireNonNull(bytes).transferTo(out);
      out.putNextEntry(new JarEntry("META-INF/services/" + KeyFunction.class.getName()));
      out.write(DashedHash.class.getName().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return jar;
  }
}
