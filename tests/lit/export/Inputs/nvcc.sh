#!/bin/sh
exec "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" "$@"
