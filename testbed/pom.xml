<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keyline</groupId>
    <artifactId>keyline</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>keyline-testbed</artifactId>
  <name>Keyline test bed</name>

  <dependencies>
    <dependency>
      <groupId>io.keyline</groupId>
      <artifactId>keyline-db2i-source-connector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.keyline</groupId>
      <artifactId>keyline-oracle-logminer-source-connector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.keyline</groupId>
      <artifactId>keyline-mssql-sink-connector</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <version>2.5.252</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- For the class path of a worker or of the command line. -->
            <id>oracle-standin-driver</id>
            <phase>process-classes</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <finalName>oracle-standin</finalName>
              <classifier>driver</classifier>
              <includes>
                <include>io/keyline/testbed/oracledriver/**</include>
                <include>META-INF/services/java.sql.Driver</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
