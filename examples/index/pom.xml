<?xml version="1.0" encoding="UTF-8"?>
<!-- An index of Java sources. After `mvn install` at the root: mvn -q compile exec:exec -Dsources=src -Dfind=parse -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>index</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.thunkgraph</groupId>
      <artifactId>thunkgraph-strategies</artifactId>
      <version>0.1.0</version>
    </dependency>
    <dependency>
      <groupId>com.github.javaparser</groupId>
      <artifactId>javaparser-core</artifactId>
      <version>3.29.0</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <!-- The store loads native code, which JDK 24 and later warn of unless it is allowed. -->
            <argument>--enable-native-access=ALL-UNNAMED</argument>
            <argument>-cp</argument>
            <classpath/>
            <argument>example.SourceIndex</argument>
            <argument>${sources}</argument>
            <argument>${find}</argument>
          </arguments>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
