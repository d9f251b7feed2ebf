@echo off
rem KEYLINE_CLASSPATH adds jars: key functions, a converter, a driver. KEYLINE_OPTS adds JVM options.
setlocal
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
set "JARS=%~dp0..\lib\*"
if defined KEYLINE_CLASSPATH set "JARS=%JARS%;%KEYLINE_CLASSPATH%"
"%JAVA%" -XX:+UseSerialGC %KEYLINE_OPTS% -cp "%JARS%" io.keyline.cli.Keyline %*
exit /b %ERRORLEVEL%
