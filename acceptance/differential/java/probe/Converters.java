package probe;

import java.util.*;

/** Gives each argument back, so that it passes through its converter in both directions. */
public class Converters {
  public enum Size { SMALL, Large, X_L }

  public String echoText(String value) { return value; }
  public boolean echoBoolean(boolean value) { return value; }
  public Boolean echoMaybeBoolean(Boolean value) { return value; }
  public int echoInt(int value) { return value; }
  public Integer echoMaybeInt(Integer value) { return value; }
  public long echoLong(long value) { return value; }
  public Long echoMaybeLong(Long value) { return value; }
  public double echoDouble(double value) { return value; }
  public Double echoMaybeDouble(Double value) { return value; }
  public char echoChar(char value) { return value; }
  public Character echoMaybeChar(Character value) { return value; }
  public Date echoMaybeDate(Date value) { return value; }
  public Size echoMaybeSize(Size value) { return value; }
  public Collection<String> echoListOfText(List<String> value) { return value; }
  public Collection<Integer> echoListOfMaybeInt(List<Integer> value) { return value; }
  public long[] echoListOfLong(long[] value) { return value; }
  public Map<String, String> echoMap(Map<String, String> value) { return new TreeMap<>(value); }

  public Object[] echoSetOfMaybeLong(Set<Long> value) {
    return value == null ? null : value.stream().sorted(Comparator.nullsLast(Long::compare)).toArray();
  }

  public String valueAt(Map<String, String> map, String key) { return map.get(key); }
  public Map<String, Object> entry(String key, Object value) { return Collections.singletonMap(key, value); }

  public long[] bitsOf(double[] numbers) {
    return Arrays.stream(numbers).mapToLong(Double::doubleToRawLongBits).toArray();
  }

  public double[] doublesOf(long[] bits) {
    return Arrays.stream(bits).mapToDouble(Double::longBitsToDouble).toArray();
  }
}
