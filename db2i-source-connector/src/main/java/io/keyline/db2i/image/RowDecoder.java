package io.keyline.db2i.image;

import io.keyline.table.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the record images of one file. Prepared once; not thread-safe. */
public final class RowDecoder {
  private static final byte PRESENT = (byte) 0xF0;
  private static final byte NULL = (byte) 0xF1;

  /** A LOB's descriptor, without and with the most padding that aligns its pointer. */
  private static final int SHORTEST_LOB = 29;

  private static final int LONGEST_LOB = SHORTEST_LOB + 15;

  private final List<Field> fields;
  private final int[] places;
  private final int[] offsets;
  private final ValueDecoder[] decoders;
  private final int fullLength;

  /**
   * Prepares for a layout.
   *
   * @param wanted the places of the columns to decode, ascending
   */
  public RowDecoder(List<Field> fields, List<Integer> wanted, Runnable invalidDecimals) {
    this.fields = List.copyOf(fields);
    places = wanted.stream().mapToInt(Integer::intValue).toArray();
    offsets = wanted.stream().mapToInt(place -> fields.get(place).offset()).toArray();
    byte[] scratch = scratchFor(fields);
    decoders =
        wanted.stream()
            .map(place -> new ValueDecoder(fields.get(place), scratch, invalidDecimals))
            .toArray(ValueDecoder[]::new);
    fullLength = fields.get(fields.size() - 1).end();
  }

  /** Space enough for a {@link ValueDecoder} of any of these fields. */
  public static byte[] scratchFor(List<Field> fields) {
    return new byte
        [fields.stream()
            .filter(field -> field.encoding().isString())
            .mapToInt(Field::width)
            .max()
            .orElse(0)];
  }

  /**
   * The values of an image. One that was written before columns were appended gives null for them.
   *
   * @param indicators how many null indicators begin at {@code indicatorsAt}; the rest are not null
   * @throws ImageException if the image does not fit the layout
   */
  public @Nullable Object[] decode(
      byte[] bytes, int at, int length, int indicatorsAt, int indicators) {
    int present = length == fullLength ? fields.size() : columnsIn(length);
    @Nullable Object[] row = new Object[fields.size()];
    for (int i = 0; i < places.length && places[i] < present; i++) {
      int place = places[i];
      byte indicator = place < indicators ? bytes[indicatorsAt + place] : PRESENT;
      if (indicator == PRESENT) {
        row[place] = decoders[i].decode(bytes, at + offsets[i]);
      } else if (indicator != NULL) {
        throw misfit("The entry does not record column " + fields.get(place).column().name() + ".");
      }
    }
    return row;
  }

  private int columnsIn(int length) {
    for (int count = fields.size(); count > 0; count--) {
      Field last = fields.get(count - 1);
      int room = length - last.offset();
      if (room == last.width()
          || (last.encoding() == Encoding.LOB && room >= SHORTEST_LOB && room <= LONGEST_LOB)) {
        return count;
      }
    }
    throw misfit("Its image has " + length + " bytes, and the file's format " + fullLength + ".");
  }

  private static ImageException misfit(String cause) {
    return new ImageException(new Problem("tables", cause, ""));
  }
}
