package example;

import io.keyline.key.KeyFunction;
import io.keyline.table.ColumnType;
import java.util.List;

/** Makes a readable key such as MI1-5001-12: table.ERP.ORDLINES.computed.LINE_ID=joined(A,B,C). */
public final class JoinedKey implements KeyFunction {
  @Override
  public String name() {
    return "joined";
  }

  @Override
  public ColumnType resultType() {
    return ColumnType.text(100);
  }

  @Override
  public Object apply(List<String> values) {
    return values.contains(null) ? null : String.join("-", values);
  }
}
