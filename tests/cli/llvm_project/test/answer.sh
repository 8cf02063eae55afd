#!/bin/sh
echo 42
